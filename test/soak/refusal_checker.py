"""Judges whether the nodes name the malformed messages in their statuses.

A status holds only the last refusal, and a sensor's message may be lost. So each kind must be
named once, and not each time.
"""

from collections import Counter

_ENOUGH_SENT = 5


class RefusalChecker:
    CASES = ("kinds of malformed message refused",)

    def __init__(self):
        self._sent, self._named = Counter(), set()

    def expect(self, node, words):
        self._sent[node, words] += 1

    def take_refusal(self, node, refusal):
        self._named |= {(node, words) for _, words in self._sent if words in refusal}

    @property
    def checked(self):
        return Counter({self.CASES[0]: len(self._named & self._sent.keys())})

    @property
    def faults(self):
        return [
            f"{node} never refused {words!r}, which was sent {count} times"
            for (node, words), count in self._sent.items()
            if count >= _ENOUGH_SENT and (node, words) not in self._named
        ]
