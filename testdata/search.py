def nearest(values, wanted):
    low, high = 0, len(values) - 1
    best = values[low]
    while low <= high:
        middle = (low + high) // 2
        here = values[middle]
        if abs(here - wanted) < abs(best - wanted):
            best = here
        if here < wanted:
            low = middle + 1
        elif here > wanted:
            high = middle - 1
        else:
            break
    return best
