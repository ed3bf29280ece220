"""Small files that stand for more than any limit allows."""


def alias_bomb(seed):
    levels = (f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 30))
    return f"l0: &l0 {seed}\n" + "\n".join(levels)


def alias_tower():
    return "l0: &l0 x\n" + "\n".join(f"l{n}: &l{n} [[[[[*l{n - 1}]]]]]" for n in range(1, 30))
