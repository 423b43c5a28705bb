"""Hands of cards on the felt, with their values."""

from blackjack_edu.draw import cards
from blackjack_edu.draw.colours import FELT, WHITE
from blackjack_edu.draw.svg import Svg, place, rect, text
from blackjack_edu.games.cards import Hand


def worth(hand: Hand) -> str:
    """A hand's value in words: "soft 17", "hard 16", "natural 21" or "23, bust"."""
    if hand.bust or not hand:
        return f"{hand.total}, bust" if hand else "no cards"
    return f"{'natural' if hand.natural else 'soft' if hand.soft else 'hard'} {hand.total}"


def arithmetic(hand: Hand) -> str:
    """How the total comes about: "11 + 6 + 1 = 18"."""
    values = [card.value for card in hand]
    if hand.soft:
        values[values.index(1)] = 11
    return f"{' + '.join(map(str, values))} = {hand.total}" if len(hand) > 1 else ""


def held(hand: Hand, width: float, hidden: int = 0) -> Svg:
    """A hand's cards, and then `hidden` more face down, overlapping to fit `width`."""
    return cards.hand([*((card.rank, card.suit) for card in hand), *[None] * hidden], width)


def felt(*hands: Hand | str, **named: Hand | str) -> Svg:
    """Hands side by side, each with its value: `felt(you="10 6", dealer="K ?")`.

    A question mark is a card that lies face down.
    """
    body, x, said = "", 16.0, []
    for name, given in [*(("", hand) for hand in hands), *named.items()]:
        hidden = given.count("?") if isinstance(given, str) else 0
        hand = Hand(given.replace("?", "") if isinstance(given, str) else given)
        words = f"{name.capitalize()}: " * bool(name) + ("?" if hidden else worth(hand))
        picture = held(hand, 360, hidden)
        body += text(x + 1, 24, words, size=14, colour=WHITE, bold=True) + place(picture, x, 32)
        body += text(x + 1, 142, "" if hidden else arithmetic(hand), colour=WHITE)
        x += max(picture.width, 8 * len(words)) + 32
        said.append(f"{picture.alt} ({words})")
    return Svg(rect(0, 0, x - 16, 154, FELT, 'rx="10"') + body, x - 16, 154, "; ".join(said))
