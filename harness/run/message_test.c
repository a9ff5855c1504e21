#include "base/testing.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "run/message.h"
#include "tensor/store.h"

enum { MOST_TENSORS = 5 };

static irg_tensor *random_tensor(irg_random *random) {
  irg_shape shape = {0};
  for (int64_t rank = irg_random_between(random, 0, 3); rank > 0; rank--) {
    irg_shape_append(&shape, irg_random_between(random, 0, 9));
  }
  irg_error error;
  irg_element element = (irg_element)irg_random_between(random, 0, IRG_ELEMENT_COUNT - 1);
  irg_tensor *tensor = irg_tensor_new(element, &shape, &error);
  assert_ok(tensor, error);
  for (size_t i = 0; i < irg_tensor_bytes(tensor); i++) {
    ((uint8_t *)tensor->data)[i] = (uint8_t)irg_random_bits(random);
  }
  return tensor;
}

// Some are longer than a socket holds.
static char *random_bytes(irg_random *random) {
  int64_t length = irg_random_between(random, 0, INT64_C(1) << irg_random_between(random, 0, 19));
  char *bytes = IRG_NEW(char, length + 1);
  for (int64_t i = 0; i < length; i++) bytes[i] = (char)irg_random_between(random, 1, 255);
  return bytes;
}

static irg_message deliver(irg_channel *from, irg_channel *to, const irg_message *message) {
  irg_channel_post(from, message);
  irg_message received = IRG_NO_MESSAGE;
  irg_transfer transfer = IRG_TRANSFER_PENDING;
  while (transfer == IRG_TRANSFER_PENDING) {
    assert_int_not_equal(irg_channel_flush(from), IRG_TRANSFER_CLOSED);
    transfer = irg_channel_receive(to, &received);
  }
  assert_int_equal(transfer, IRG_TRANSFER_DONE);
  return received;
}

static void assert_holds(const irg_message *message, irg_tensor *const *tensors, int count) {
  irg_shared_tensors contents;
  irg_error error;
  assert_ok(irg_shared_tensors_map(message->memfd, message->store, &contents, &error), error);
  assert_int_equal(contents.count, count);
  for (int i = 0; i < count; i++) {
    const irg_tensor *copy = contents.tensors[i];
    assert_string_equal(irg_tensor_label(copy).text, irg_tensor_label(tensors[i]).text);
    assert_memory_equal(copy->data, tensors[i]->data, irg_tensor_bytes(copy));
    assert_int_equal((uintptr_t)copy->data % 64, 0);
  }
  irg_shared_tensors_free(&contents);
}

static void any_bytes_and_tensors_arrive_unchanged(void **state) {
  (void)state;
  int sockets[2];
  assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
  irg_channel from = irg_channel_on(sockets[0]);
  irg_channel to = irg_channel_on(sockets[1]);
  irg_random random = irg_random_stream(1, 0);
  for (int round = 0; round < 100; round++) {
    int count = (int)irg_random_between(&random, 0, MOST_TENSORS);
    irg_tensor *tensors[MOST_TENSORS] = {0};
    for (int i = 0; i < count; i++) tensors[i] = random_tensor(&random);
    char *bytes = random_bytes(&random);
    irg_message sent = IRG_MESSAGE(json_pack("{so}", "bytes", irg_wire_bytes(bytes)));
    irg_error error;
    assert_ok(irg_shared_tensors_write(tensors, count, &sent.memfd, NULL, &error), error);

    irg_message received = deliver(&from, &to, &sent);
    char *copy = irg_wire_take_bytes(json_object_get(received.body, "bytes"));
    assert_string_equal(copy, bytes);
    assert_holds(&received, tensors, count);
    free(copy);
    free(bytes);
    irg_message_free(&sent);
    irg_message_free(&received);
    irg_tensors_release(tensors, count);
  }
  irg_channel_close(&from);
  assert_int_equal(irg_channel_receive(&to, &IRG_NO_MESSAGE), IRG_TRANSFER_CLOSED);
  irg_channel_close(&to);
}

static void a_memfd_cannot_be_changed(void **state) {
  (void)state;
  int memfd = IRG_NO_MEMFD;
  irg_error error;
  assert_ok(irg_shared_tensors_write(NULL, 0, &memfd, NULL, &error), error);
  assert_int_equal(pwrite(memfd, "x", 1, 0), -1);
  assert_int_equal(ftruncate(memfd, 0), -1);
  assert_ptr_equal(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd, 0), MAP_FAILED);
  irg_memfd_close(&memfd);

  irg_shared_tensors contents;
  assert_false(irg_shared_tensors_map(memfd, IRG_NO_MEMFD, &contents, &error));
}

static void a_store_is_lent_and_not_copied(void **state) {
  (void)state;
  irg_error error;
  irg_tensor *tensors[] = {irg_tensor_zeros(IRG_I32, &(irg_shape){1, {5000001}}, &error), NULL,
                           irg_tensor_zeros(IRG_I32, &(irg_shape){1, {3}}, &error),
                           irg_tensor_zeros(IRG_I32, &(irg_shape){1, {5000001}}, &error), NULL};
  for (int i = 0; i < 5000001; i++) ((int32_t *)tensors[3]->data)[i] = i;
  assert_ok(irg_store_gather(tensors, 5, &error), error);
  assert_int_equal(((int32_t *)tensors[3]->data)[5000000], 5000000);
  tensors[1] = irg_tensor_view(tensors[3], 16, &(irg_shape){1, {7}});
  tensors[4] = irg_tensor_view(tensors[3], 1, &(irg_shape){1, {7}});  // Backends need it aligned.

  int sockets[2];
  assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
  irg_channel from = irg_channel_on(sockets[0]), to = irg_channel_on(sockets[1]);
  irg_message sent = IRG_MESSAGE(json_object());
  assert_ok(irg_shared_tensors_write(tensors, 5, &sent.memfd, &sent.store, &error), error);
  irg_message received = deliver(&from, &to, &sent);
  assert_holds(&received, tensors, 5);
  assert_in_range(lseek(received.memfd, 0, SEEK_END), 1, 4096);
  assert_int_equal(pwrite(received.store, "x", 1, 0), -1);
  assert_ptr_equal(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, received.store, 0), MAP_FAILED);

  irg_shared_tensors outputs;
  assert_false(irg_map_outputs(received.memfd, 5, &outputs, &error));
  irg_shared_tensors_free(&outputs);
  irg_message_free(&sent);
  irg_message_free(&received);
  irg_channel_close(&from);
  irg_channel_close(&to);
  irg_tensors_release(tensors, 5);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_bytes_and_tensors_arrive_unchanged),
      cmocka_unit_test(a_memfd_cannot_be_changed),
      cmocka_unit_test(a_store_is_lent_and_not_copied),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
