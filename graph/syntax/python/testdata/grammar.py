import os.path, sys as system
from . import sibling as other
from os import *

@decorate(1, key=2, **more)
class Shape(Base, metaclass=Meta):
    sides: int = 3
    name: str

    async def draw(self, a, /, b=1, *rest: int, c, d=2, **named) -> None:
        global counter
        async with a as (x, *y), b:
            async for i in [j async for j in x if j]:
                await i
            else:
                del x, y[0], self.z

def everything(a, b):
    def inner():
        nonlocal a
        yield
        yield from b
    a += a @ b % a ** b << a >> b | a ^ b & a // b + a - b * a / b
    assert not -a < +b <= ~a > b >= a == b != a is b is not a in b not in a, "why"
    c = {a: b, **a}, {a}, {k: v for k, v in a for _ in b}, {k for k in a}, (k for k in a)
    while (d := a and b or c) if a else f"{a!r:>{b}}":
        try:
            raise lambda e=a[1:2:3, ...]: e from None
        except KeyError as error:
            continue
        except:
            break
        else:
            pass
        finally:
            print(*c)
    for [e] in a:
        if e:
            with e: pass
    match a:
        case 1 | None | [_, *others] if b:
            return
        case {"k": Shape(first, side=second) as whole, **remainder}:
            return whole
