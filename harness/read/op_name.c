#include "read/op_name.h"

#include <ctype.h>

static bool continues_name(char letter) {
  return isalnum((unsigned char)letter) || letter == '_' || letter == '.';
}

irg_view irg_lowered_op_at(irg_view text, irg_location location) {
  const irg_view none = irg_view_of("");
  for (int line = 1; line < location.line && text.length; line++) irg_view_split(&text, '\n');
  irg_view line = irg_view_split(&text, '\n');
  if (location.column < 1 || (size_t)location.column > line.length) return none;
  line = irg_view_between(line.data + location.column - 1, line.data + line.length);
  irg_view_consume(&line, "\"");
  irg_view name = {line.data, 0};
  while (name.length < line.length && continues_name(line.data[name.length])) name.length++;
  irg_view rest = name;
  bool is_lowered = irg_view_among(irg_view_split(&rest, '.'),
                                   "affine arith complex flow iree_linalg_ext iree_tensor_ext "
                                   "linalg math scf tensor tm_tensor torch tosa");
  // An instruction of HLO may be called `complex.3`.
  return is_lowered && rest.length && isalpha((unsigned char)rest.data[0]) ? name : none;
}
