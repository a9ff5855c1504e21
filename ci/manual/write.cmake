# Writes the man page `page` from irgate.1.in and the help of `program`, which has `version`.

# Gives the help as roff, in which no character is special.
function(read_help out)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env NO_COLOR=1 ${program} ${ARGN} --help
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "'" "\\(aq" text "${text}")
  string(REPLACE "\n." "\n\\&." text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

read_help(overview)
string(REGEX MATCH "Commands:(\n  [^\n]*)+" listing "${overview}")
string(REGEX MATCHALL "\n  [a-z]+( [a-z]+)?" names "${listing}")

set(commands "")
foreach(name ${names})
  string(STRIP "${name}" name)
  string(REPLACE " " ";" words "${name}")
  read_help(help ${words})
  string(REGEX REPLACE "\n +\\\\-h, [^\n]*" "" help "${help}")
  string(REGEX REPLACE "\n\nOptions:\n\n" "\n\n" help "${help}")
  string(REGEX REPLACE "\n\nExamples:(.*)\n$" "\n.PP\n.EX\\1\n.EE\n" help "${help}")
  string(REPLACE "\n\nOptions:" "" help "${help}")
  string(REGEX REPLACE "\n  (\\\\-[^ ]+) ([^ ]+)  +" "\n.TP\n.BI \\1 \" \\2\"\n" help "${help}")
  string(REGEX REPLACE "\n  (\\\\-[^ ]+)  +" "\n.TP\n.B \\1\n" help "${help}")
  string(REPLACE "\n\n" "\n.PP\n" help "${help}")
  string(REPLACE "Usage: " ".SS " help "${help}")
  string(APPEND commands "${help}")
endforeach()
string(STRIP "${commands}" commands)
configure_file(${CMAKE_CURRENT_LIST_DIR}/irgate.1.in ${page} @ONLY)
