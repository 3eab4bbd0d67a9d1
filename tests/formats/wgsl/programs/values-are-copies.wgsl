// A struct or an array that has been read does not change when its variable does.
// input: 1 2 0 0 0 0 0 0
// expect: 1 2 21 102 12 1 23 2
@group(0) @binding(0) var<storage, read_write> data: array<u32>;

struct Pair { a: u32, b: u32 }

var<private> pair: Pair;

fn digits(p: Pair) -> u32 { return p.a * 10 + p.b; }
fn raise() -> u32 { pair.a += 100; return 0; }
fn afterRaise(p: Pair) -> u32 { raise(); return p.a + 100; }
fn first(p: Pair, unused: u32) -> u32 { return p.a; }
fn swapped(p: Pair) -> Pair { return Pair(p.b, p.a); }
fn both(p: Pair) -> array<Pair, 2> {
  if p.a == 0 { return array<Pair, 2>(); }
  return array(p, Pair(p.b, 3));
}

@compute @workgroup_size(1)
fn main() {
  pair = Pair(data[0], data[1]);
  pair = Pair(pair.b, pair.a);
  data[2] = digits(pair);
  let before = pair;
  data[3] = afterRaise(pair);
  var local = before;
  local = swapped(local);
  data[4] = digits(local);
  pair = local;
  data[5] = first(pair, raise());
  data[6] = digits(both(local)[data[0]]);
  data[7] = before.a;
}
