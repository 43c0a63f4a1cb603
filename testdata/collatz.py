def collatz(n):
    steps = 0
    while n != 1:
        if n % 2 == 0:
            n = n // 2
        else:
            n = 3 * n + 1
        steps += 1
    return steps


def longest(limit):
    best = 1
    for start in range(2, limit):
        if collatz(start) > collatz(best):
            best = start
    return best
