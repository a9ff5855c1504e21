"""Control flow, calls, tuples and tokens. Expected values follow from the specification."""

from .case import Case, Cases, block, function, one_op
from .elements import BOOL, F32, I32
from .operands import counting, each_width

PAIR = "tensor<2xf32>"
X = F32([1.5, -2])


def branches() -> Cases:
    negated = f"{{\n  %v = stablehlo.negate %x1 : {PAIR}\n  stablehlo.return %v : {PAIR}\n}}"
    doubled = f"{{\n  %v = stablehlo.add %x1, %x1 : {PAIR}\n  stablehlo.return %v : {PAIR}\n}}"
    same = f"{{\n  stablehlo.return %x1 : {PAIR}\n}}"

    body = f'%r = "stablehlo.if"(%x0) ({negated}, {doubled}) : (tensor<i1>) -> {PAIR}'
    yield Case("if", "taken", [BOOL(True), X], body, [-X])
    yield Case("if", "not_taken", [BOOL(False), X], body, [2 * X])

    body = f'%r = "stablehlo.case"(%x0) ({negated}, {same}, {doubled}) : (tensor<i32>) -> {PAIR}'
    for name, index, expected in (
        ("first", 0, -X),
        ("middle", 1, X),
        ("last", 2, 2 * X),
        ("negative_takes_last", -1, 2 * X),
        ("beyond_takes_last", 2**31 - 1, 2 * X),
    ):
        yield Case("case", name, [I32(index), X], body, [expected])


def loop(limit: str, *lines: str) -> str:
    """A loop that counts %i up to `limit`. `lines` return %next and the next %a and %b."""
    steps = "".join(f"  {line}\n" for line in lines)
    return (
        "%zero = stablehlo.constant dense<0> : tensor<i32>\n"
        "%one = stablehlo.constant dense<1> : tensor<i32>\n"
        f"%r:3 = stablehlo.while(%i = %zero, %a = %x0, %b = %x1) : tensor<i32>, {PAIR}, {PAIR}\n"
        f"cond {{\n  %limit = {limit} : tensor<i32>\n"
        "  %more = stablehlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>\n"
        "  stablehlo.return %more : tensor<i1>\n"
        f"}} do {{\n  %next = stablehlo.add %i, %one : tensor<i32>\n{steps}}}"
    )


def loops() -> Cases:
    def returning(a: str, b: str) -> str:
        return f"stablehlo.return %next, {a}, {b} : tensor<i32>, {PAIR}, {PAIR}"

    def constant(count: int) -> str:
        return f"stablehlo.constant dense<{count}>"

    first, second = F32([0, 2]), F32([1, 1])
    fibonacci = [f"%sum = stablehlo.add %a, %b : {PAIR}", returning("%b", "%sum")]
    for name, count in (("no_trip", 0), ("one_trip", 1), ("many_trips", 20)):
        a, b = first, second
        for _ in range(count):
            a, b = b, a + b
        expected = [I32(count), a, b]
        yield Case("while", name, [first, second], loop(constant(count), *fibonacci), expected)
    body = loop("stablehlo.abs %x2", *fibonacci)
    yield Case("while", "limit_from_data", [first, second, I32(-20)], body, expected)

    body = loop(constant(3), returning("%b", "%a"))
    yield Case("while", "swapped_carries", [first, second], body, [I32(3), second, first])

    # The loop must not write over its first operand, which it also reads from outside.
    body = loop(constant(3), f"%sum = stablehlo.add %a, %x0 : {PAIR}", returning("%sum", "%sum"))
    yield Case("while", "captured_operand", [X, second], body, [I32(3), 4 * X, 4 * X])

    inner = block(f"""
        %inner:2 = stablehlo.while(%j = %zero, %c = %a) : tensor<i32>, {PAIR}
        cond {{
          %below = stablehlo.compare LT, %j, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
          stablehlo.return %below : tensor<i1>
        }} do {{
          %k = stablehlo.add %j, %one : tensor<i32>
          %sum = stablehlo.add %c, %b : {PAIR}
          stablehlo.return %k, %sum : tensor<i32>, {PAIR}
        }}
    """)
    body = loop(constant(4), *inner.splitlines(), returning("%inner#1", "%b"))
    yield Case("while", "nested", [first, X], body, [I32(4), first + 6 * X, X])


def calls() -> Cases:
    def difference(name: str) -> str:
        signature = f"private @{name}(%a: {PAIR}, %b: {PAIR}) -> {PAIR}"
        return function(
            signature, f"%v = stablehlo.subtract %a, %b : {PAIR}", f"return %v : {PAIR}"
        )

    y, types = F32([4, 1]), f"({PAIR}, {PAIR}) -> {PAIR}"
    body = block(f"""
        %once = func.call @difference(%x0, %x1) : {types}
        %r = func.call @difference(%x1, %once) : {types}
    """)
    yield Case("call", "twice", [X, y], body, [2 * y - X], helpers=difference("difference"))

    signature = f"private @swap(%a: {PAIR}, %b: tensor<i32>) -> (tensor<i32>, {PAIR})"
    swap = function(signature, f"return %b, %a : tensor<i32>, {PAIR}")
    body = f"%r:2 = func.call @swap(%x0, %x1) : ({PAIR}, tensor<i32>) -> (tensor<i32>, {PAIR})"
    yield Case("call", "two_results", [X, I32(7)], body, [I32(7), X], helpers=swap)

    body = block(f"""
        %r = stablehlo.composite "example.difference" %x0, %x1 {{
          composite_attributes = {{note = "any"}}, decomposition = @difference, version = 1 : i32
        }} : {types}
    """)
    yield Case("composite", "decomposed", [X, y], body, [X - y], helpers=difference("difference"))


def tuples_and_tokens() -> Cases:
    inner = f"tuple<{PAIR}, tensor<i32>>"
    outer = f"tuple<tuple<>, {inner}, {PAIR}>"
    build = block(f"""
        %none = stablehlo.tuple : tuple<>
        %inner = stablehlo.tuple %x0, %x1 : {inner}
        %outer = stablehlo.tuple %none, %inner, %x2 : {outer}
    """)
    inputs = [X, I32(7), -X]
    take = f"\n%r = stablehlo.get_tuple_element %outer[2] : ({outer}) -> {PAIR}"
    yield Case("tuple", "after_nested_members", inputs, build + take, [-X])
    take = block(f"""
        %member = stablehlo.get_tuple_element %outer[1] : ({outer}) -> {inner}
        %r = stablehlo.get_tuple_element %member[1] : ({inner}) -> tensor<i32>
    """)
    yield Case("get_tuple_element", "nested", inputs, f"{build}\n{take}", [I32(7)])

    for name, _, x in each_width(3):
        yield one_op("optimization_barrier", name, [x], x)
    yield one_op("optimization_barrier", "several", [X, counting(0)], [X, counting(0)])
    body = block(f"""
        %first = stablehlo.after_all : !stablehlo.token
        %second = stablehlo.create_token : !stablehlo.token
        %both = stablehlo.after_all %first, %second : !stablehlo.token
        %r, %after = stablehlo.optimization_barrier %x0, %both : {PAIR}, !stablehlo.token
    """)
    yield Case("after_all", "joins_tokens", [X], body, [X])

    body = block("""
        %future = "stablehlo.async_start"(%x0) ({
        ^bb0(%operand: tensor<4xi32>):
          %part = stablehlo.slice %operand [1:3] : (tensor<4xi32>) -> tensor<2xi32>
          stablehlo.return %part : tensor<2xi32>
        }) : (tensor<4xi32>) -> !stablehlo.future<tensor<2xi32>>
        %r = "stablehlo.async_done"(%future) : (!stablehlo.future<tensor<2xi32>>) -> tensor<2xi32>
    """)
    yield Case("async_start", "slice", [counting(4)], body, [I32([2, 3])])


def checks() -> Cases:
    """Forms of check that no other case uses, each applied to values at the edge of its rule."""
    near = f"{PAIR}, {PAIR}"
    forms = {
        "stablehlo_eq": (0, f"check.expect_eq %r, %x1 : {PAIR}"),
        "stablehlo_almost_eq": (2**-14, f"check.expect_almost_eq %r, %x1 : {PAIR}"),
        "stablehlo_tolerance": (0.25, f"check.expect_almost_eq %r, %x1, tolerance = 0.3 : {PAIR}"),
        "stablehlo_close": (2**-23, f"check.expect_close %r, %x1 : {near}"),
        "iree_eq": (0, f"check.expect_eq(%r, %x1) : {PAIR}"),
        "iree_almost_eq": (2**-14, f"check.expect_almost_eq(%r, %x1) : {PAIR}"),
        "iree_relative": (0.25, f"check.expect_almost_eq(%r, %x1, atol 0.0, rtol 0.25) : {PAIR}"),
    }
    for name, gap in (("eq", 0), ("almost_eq", 2**-10), ("close", 3 * 2**-23)):
        call = f"stablehlo.custom_call @check.expect_{name}(%r, %x1) {{has_side_effect = true}}"
        forms[f"custom_call_{name}"] = (gap, f"{call} : ({near}) -> ()")
    x = F32([1.25, 1.5])
    for name, (gap, check) in forms.items():
        yield Case(
            "check", name, [-x, F32(x + gap)], f"%r = stablehlo.negate %x0 : {PAIR}\n{check}", [x]
        )
    body = "%r = stablehlo.negate %x0 : tensor<2xi32>\ncheck.expect_all_true(%r) : tensor<2xi32>"
    yield Case("check", "iree_all_true", [I32([1, -2])], body, [I32([-1, 2])])


def cases() -> Cases:
    yield from branches()
    yield from loops()
    yield from calls()
    yield from tuples_and_tokens()
    yield from checks()
