"""Wordcount for Hadoop Streaming: the mapper or the reducer, by its argument."""

import sys
from itertools import groupby


def map_words() -> None:
    for line in sys.stdin:
        sys.stdout.writelines(f"{word}\t1\n" for word in line.split())


def reduce_counts() -> None:
    pairs = (line.split("\t") for line in sys.stdin)
    for word, group in groupby(pairs, key=lambda pair: pair[0]):
        print(word, sum(int(count) for _, count in group), sep="\t")


if __name__ == "__main__":
    {"map": map_words, "reduce": reduce_counts}[sys.argv[1]]()
