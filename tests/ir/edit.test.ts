import { describe, expect, test } from 'vitest';
import * as ir from '../../src/ir/index.ts';
import { repairSsa } from '../../src/passes/index.ts';
import { parse, show } from '../support/text.ts';

/** Parses one function, edits it, and returns its validated body. */
function edited(text, edit) {
  const module = parse(text);
  const fn = module.functions.at(-1);
  const named = (name) => {
    let found = null;
    ir.forEachInstr(fn.body, (instr) => {
      if (instr.name === name) found = instr;
    });
    return found;
  };
  edit({ module, fn, named, b: new ir.Builder(fn) });
  ir.validate(module);
  return show(module).split('\n').slice(1, -1).join('\n').replace(/\s+/g, ' ').trim();
}

const LINE = `fn @f(%x: f32) {
  %a: f32 = fsin %x
  %b: f32 = fcos %x
  %c: f32 = fabs %x
  %d: f32 = fneg %x
}`;

const DIAMOND = `fn @f(%c: bool) {
  loop {
    if %c {
      %left: f32 = fsin 1.0
    }
    %p: f32 = phi %left, 2.0
    %q: f64 = phi f64(3.0), f64(4.0)
    %sum: f32 = fadd %p, %p
    break
  }
}`;

test('cursors that name one gap are equal', () => {
  edited(LINE, ({ fn, named }) => {
    expect(ir.sameCursor(ir.before(named('b')), ir.after(named('a')))).toBe(true);
    expect(ir.sameCursor(ir.before(named('a')), ir.startOf(fn.start))).toBe(true);
    expect(ir.sameCursor(ir.after(named('d')), ir.endOf(fn.start))).toBe(true);
    expect(ir.sameCursor(ir.before(named('b')), ir.after(named('b')))).toBe(false);
  });
});

describe('S4: extract takes exactly its range within one block', () => {
  test.each([
    ['before, before', (n) => [ir.before(n('b')), ir.before(n('d'))], 'a d'],
    ['after, after', (n) => [ir.after(n('a')), ir.after(n('c'))], 'a d'],
    ['before, after', (n) => [ir.before(n('b')), ir.after(n('b'))], 'a c d'],
    ['after, before, with nothing between', (n) => [ir.after(n('a')), ir.before(n('b'))], 'a b c d'],
    ['start, after', (n) => [ir.startOf(n('a').block), ir.after(n('b'))], 'c d'],
    ['before, end', (n) => [ir.before(n('c')), ir.endOf(n('a').block)], 'a b'],
  ])('%s', (_, range, left) => {
    const body = edited(LINE, ({ named }) => ir.deleteRange(...range(named)));
    expect([...body.matchAll(/%(\w):/g)].map((match) => match[1]).join(' ')).toBe(left);
  });
});

test('S5: splitting a block keeps its phis, in order, with their construct', () => {
  const body = edited(DIAMOND, ({ b, fn, named }) => b.at(ir.before(named('sum'))).if(fn.params[0], () => {}));
  expect(body).toContain('%p: f32 = phi %left, 2.0 %q: f64 = phi f64(3.0), f64(4.0) if %c { } %sum');
});

test('S6: a jump added to the predecessor of a phi takes its source away', () => {
  const body = edited(DIAMOND, ({ b, named }) => b.at(ir.after(named('left'))).break());
  expect(body).toContain('%p: f32 = phi 2.0 %q: f64 = phi f64(4.0)');
});

test('S7: the block after an endless loop has no predecessors', () => {
  edited('fn @f() { loop { } }', ({ fn }) => {
    expect(fn.analyse(ir.predecessors)[fn.body.last.index]).toEqual([]);
    expect(fn.analyse(ir.dominance).isReachable(fn.body.last)).toBe(false);
  });
});

test('S8: without its final return a function still gets to the end block', () => {
  edited('fn @f() {\n return\n}', ({ fn }) => {
    ir.removeJump(fn.start.jump);
    expect(ir.successors(fn.start)[0]).toBe(fn.end);
  });
});

test("S9: removing a jump gives a phi an undef of the phi's shape", () => {
  const text = 'fn @f(%c: bool) {\n if %c {\n halt\n }\n %p: f64x2 = phi f64x2(1.0)\n}';
  const body = edited(text, ({ fn }) => ir.removeJump(fn.start.next.thenList.first.jump));
  expect(body).toContain('phi undef(f64x2), f64x2(1.0)');
});

test('S1: a halt that moves to another function goes to that end block', () => {
  edited('fn @g(%c: bool) {\n if true {\n halt\n }\n}\nfn @f() {\n}', ({ module, fn }) => {
    ir.reinsert(ir.extractList(module.functions[0].body), ir.endOf(fn.start));
    expect(ir.successors(fn.start.next.thenList.first)[0]).toBe(fn.end);
  });
});

test('deleting code turns the other uses of its values into undefs', () => {
  const body = edited(DIAMOND, ({ named }) => ir.deleteConstruct(named('p').block.prev));
  expect(body).toBe('loop { %sum: f32 = fadd undef(f32), undef(f32) break }');
});

test('a block that ends in a jump is not joined to code', () => {
  const move = ({ fn, named }) => ir.reinsert(ir.extractList(fn.start.next.thenList), ir.before(named('a')));
  expect(() => edited('fn @f() {\n if true {\n halt\n }\n %a: f32 = fsin 1.0\n}', move)).toThrow(
    'joined only to an empty',
  );
});

test('a cloned break brings its own phi sources, and a cloned loop its own phis', () => {
  const text = `fn @f(%c: bool) {
    loop {
      loop {
        %i: i32 = phi 0, %next
        %next: i32 = iadd %i, 1
        if %c {
          break
        }
      }
      if %c {
        break
      }
    }
    %result: i32 = phi %next
  }`;
  const body = edited(text, ({ module, fn, b }) => {
    const { body } = fn.start.next;
    const piece = ir.extractList(body);
    new ir.Cloner(module).list(piece, b.enter(body));
    ir.reinsert(piece, b.cursor);
  });
  expect(body).toContain('%i#2: i32 = phi 0, %next#2');
  expect(body).toContain('%result: i32 = phi %next, %next#2');
});

test('repairSsa restores dominance with a phi, and builds a deref again', () => {
  const text = `fn @f(%c: bool, %i: i32) {
    var @list: function_temp array<f32, 2>
    if %c {
      return
    } else {
      %at: f32 = deref_array @list, %i
      %x: f32 = fsin 1.0
    }
    store_deref %at, %x
  }`;
  const body = edited(text, ({ module, fn }) => {
    ir.removeJump(fn.start.next.thenList.first.jump);
    expect(() => ir.validate(module)).toThrow('a definition dominates its uses');
    repairSsa(module);
  });
  expect(body).toContain('%x#2: f32 = phi undef(f32), %x %1: f32 = deref_array @list, %i store_deref %1, %x#2');
});

test('analyses are cached until an edit of what they read', () => {
  edited(DIAMOND, ({ b, fn }) => {
    const tree = fn.analyse(ir.dominance);
    fn.invalidate('controlFlow');
    expect(fn.analyse(ir.dominance)).toBe(tree);
    b.if(b.bool(true), () => {});
    expect(fn.analyse(ir.dominance)).not.toBe(tree);
  });
});

test('the builder types bare numbers, spreads scalars and sees through swizzles', () => {
  const body = edited('fn @f(%v: f16x3, %n: u32) {\n}', ({ b, fn: { params } }) => {
    b.fmul(b.swizzle(params[0], 'zx'), 2);
    b.conditional(
      b.ult(params[1], 3),
      () => b.ishl(params[1], 1),
      () => params[1],
    );
  });
  expect(body).toContain('%2: f16x2 = fmul %v.zx, f16(2.0).xx %3: bool = ult %n, 3u if %3 { %4: u32 = ishl %n, 1u }');
});
