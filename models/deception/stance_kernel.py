"""Word-list cues: whom a sentence suspects or trusts, and what the speaker claims to be.

These read no context, so a spectator's line can never change what a player's line counts for.
"""

import numpy as np

from ..base.compiled import kernel
from ..base.text.token_kernel import BREAK
from ..base.text.word_kernel import look_up, word_table
from .sums_kernel import CLAIMS_GOOD, CLAIMS_PLAIN, CLAIMS_POWER, CLAIMS_WOLF

_ROLES = CLAIMS_WOLF | CLAIMS_PLAIN | CLAIMS_POWER | CLAIMS_GOOD
SUSPECTS, TRUSTS, NEGATES, GUILTY, CLEAR, _ENDS, _I, _AM, _I_AM, _IF, _FILLER = (1 << bit for bit in range(4, 15))
_BARE_NAME_TOKENS = 3

_CUES = word_table(
    (words.split(), cue)
    for words, cue in [
        ("wolf werewolf mafia scum minion evil", CLAIMS_WOLF),
        ("villager vt vanilla townie bystander civilian citizen", CLAIMS_PLAIN),
        (
            """cop doctor doc seer tracker watcher vig vigilante jailkeeper jk mason gunsmith bodyguard roleblocker
            detective insomniac troublemaker robber drunk hunter percival merlin witch oracle sheriff medic""",
            CLAIMS_POWER,
        ),
        ("town good innocent", CLAIMS_GOOD),
        (
            """scum scummy scummiest wolf werewolf wolves werewolves mafia maf sus suspicious suspect suspicion evil bad
            lying liar lie lies lied fishy guilty minion fos vote voting lynch kill eliminate morgana assassin weird
            quiet""",
            SUSPECTS,
        ),
        (
            """town townie townread trust good innocent inno agree believe clear cleared confirmed conftown obvtown
            villager bystander legit genuine right fine safe like""",
            TRUSTS,
        ),
        ("not dont doesnt isnt no never wont cant wouldnt didnt", NEGATES),
        ("guilty", GUILTY),
        ("confirmed conftown inno innocent cleared mason masons conf", CLEAR),
        (". .. ? ?? ! !!", _ENDS),
        ("i", _I),
        ("am was", _AM),
        ("im", _I_AM),
        ("if", _IF),
        (
            """a the an just also actually really only town your 1 shot one odd even night simple regular normal
            innocent original""",
            _FILLER,
        ),
    ]
)


@kernel
def read_sentence(line: np.ndarray, start: int) -> tuple[int, int, int]:
    """For the sentence that begins at `start`: where the next begins, its cues, and the speaker's claims."""
    cues = claims = previous = 0
    claiming = False
    for index in range(start, len(line)):
        cue = look_up(_CUES, line[index]["word"])
        if cue & _ENDS or line[index]["kind"] == BREAK:
            return index + 1, cues, claims
        if cue & _I_AM or (cue & _AM and previous & _I):
            claiming = not cues & _IF
        elif claiming:
            # In "I am the town doctor" the last role word is the claim.
            if cue & _ROLES:
                claims = claims & ~(previous & _ROLES) | cue & _ROLES
            claiming = cue & _FILLER != 0
        cues |= cue
        previous = cue
    return len(line), cues, claims


@kernel
def stance(cues: int, tokens: int) -> int:
    """1 if the sentence suspects those it names, -1 if it trusts them, else 0. A name on its own suspects."""
    leaning = (1 if cues & SUSPECTS else 0) - (1 if cues & TRUSTS else 0)
    if leaning == 0:
        return 1 if tokens <= _BARE_NAME_TOKENS else 0
    return -leaning if cues & NEGATES else leaning
