"""Rule 3: which of two transcripts to hold. Transcripts are compared by position and move."""

from mano.channel.replay import Transcript


def shared_length(one: Transcript, other: Transcript) -> int:
    """How many moves two transcripts make alike before they part."""
    length = min(one.seq, other.seq)
    if one.receipts[:length] == other.receipts[:length]:
        return length
    return next(
        (at for at in range(length) if one.receipts[at].move != other.receipts[at].move), length
    )


def lacks_a_move(transcript: Transcript, other: Transcript, seat: int) -> bool:
    """Whether `seat` signed a move in `other` that is not in `transcript`."""
    return any(
        seq > transcript.seq or transcript.digest(seq) != other.digest(seq)
        for seq in range(shared_length(transcript, other) + 1, other.seq + 1)
        if other.terms.seat_at(seq) == seat
    )


def take_in(mine: Transcript, offered: Transcript, seat: int) -> Transcript:
    """Take one from a relay, tower, file or opponent only if it is longer and keeps my moves.

    Of two versions of the move not yet answered, that keeps the one stored first.
    """
    return offered if offered.seq > mine.seq and not lacks_a_move(offered, mine, seat) else mine


def take_in_claim(mine: Transcript, claimed: Transcript) -> Transcript:
    """Play on from a claim that my own transcript can never outgrow.

    That holds even if a second copy of this wallet signed part of it. The claim is at least as
    long as all that this copy signed, so no `seq` is signed twice here.
    """
    outgrown = claimed.seq > mine.seq
    tied = claimed.seq == mine.seq and mine.position.finished
    return claimed if outgrown or (tied and claimed.position != mine.position) else mine


def ending_in_own_move(transcript: Transcript, seat: int) -> Transcript:
    """Rule 6: the longest transcript that `seat` may file. A finished game is only filed whole."""
    if transcript.position.finished or transcript.position.turn != seat:
        return transcript
    return transcript.prefix(max(transcript.seq - 1, 0))
