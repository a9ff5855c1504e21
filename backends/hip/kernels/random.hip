// The counter-based generators of rng_bit_generator. A thread makes one block of words.
#include "device.h"

using pair = vector<uint32_t, 2>;

DEVICE chunk philox(pair key, chunk words) {
  UNROLL for (int round = 0; round < 10; round++) {
    pair of_first = bits_as<pair>(words[0] * 0xD2511F53ul),
         of_third = bits_as<pair>(words[2] * 0xCD9E8D57ul);
    words = chunk{of_third[1] ^ words[1] ^ key[0], of_third[0], of_first[1] ^ words[3] ^ key[1],
                  of_first[0]};
    key += pair{0x9E3779B9, 0xBB67AE85};
  }
  return words;
}

DEVICE pair three_fry(pair key, pair words) {
  constexpr uint32_t TURNS[] = {13, 15, 26, 6, 17, 29, 16, 24};
  const uint32_t schedule[] = {key[0], key[1], key[0] ^ key[1] ^ 0x1BD11BDA};
  words += key;
  UNROLL for (uint32_t round = 0; round < 20; round++) {
    words[0] += words[1];
    words[1] = __builtin_rotateleft32(words[1], TURNS[round % 8]) ^ words[0];
    uint32_t injection = round / 4 + 1;
    if (round % 4 == 3)
      words += pair{schedule[injection % 3], schedule[(injection + 1) % 3] + injection};
  }
  return words;
}

// A state is a key and a counter. Without a third word, the key is also the counter's high half.
KERNEL void random_bits(hip_random_arguments arguments) {
  uint32_t block = group_index() * HIP_THREADS + thread_index();
  auto state_word = [&](uint32_t i) {
    uint64_t address = arguments.state + 8 * (i < arguments.state_words ? i : 0);
    return load<uint32_t>(address) | uint64_t(load<uint32_t>(address + 4)) << 32;
  };
  uint64_t key = state_word(0), low = state_word(1), high = state_word(2);
  auto counter = [&](uint32_t steps) {
    return vector<uint64_t, 2>{low + steps, high + (low + steps < low)};
  };
  if (block == 0) {
    store(arguments.next_state, key);
    store(arguments.next_state + 8, counter(arguments.block_count)[0]);
    if (arguments.state_words > 2)
      store(arguments.next_state + 16, counter(arguments.block_count)[1]);
  }
  if (block >= arguments.block_count) return;
  if (arguments.is_philox) {
    store(arguments.blocks + 16 * uint64_t(block),
          philox(bits_as<pair>(key), bits_as<chunk>(counter(block))));
  } else {
    store(arguments.blocks + 8 * uint64_t(block),
          three_fry(bits_as<pair>(key), bits_as<pair>(low + block)));
  }
}
