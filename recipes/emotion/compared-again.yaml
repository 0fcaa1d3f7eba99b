# A second round of comparing, on the first's own candidates, without the cues that were kept least often.
include: compared.yaml
output_dir: runs/compared-again
dataset: last-ratings
cues:
  anger-low:
    - annoyed annoying annoyingly annoyance annoys annoy
    - irritated irritably irritating irritatingly irritation irritates irritable
    - cross crossly
    - irked irks irksome
    - vexed vexing vexation vexes
    - indignant indignantly indignation
    - miffed
    - resent resented resents resentful resentfully resentment
  anger-high:
    - furious furiously fury
    - infuriating infuriated infuriates infuriatingly
    - livid
    - rage enraged enrages raging raged
    - fuming fumed
    - seething seethed
    - damn damned
    - angry anger angrily
  fear-low:
    - uneasy uneasily unease uneasiness
    - wary warily
    - apprehensive apprehensively apprehension
    - unsettled unsettling unsettles
    - unnerved unnerving unnerves
    - concerned concern concerns concerning
    - alarm alarmed alarming alarms alarmingly
    - worried worry worries worrying worryingly worriedly
  fear-high:
    - terrified terrifying terrifies
    - terror
    - panic panicking panicked
    - dread dreading dreaded
    - fear
    - fright frightened frightening frightens
    - scared scares scary
    - frantic frantically
  joy-low:
    - pleased pleasing pleases pleasure
    - glad gladly
    - content contented contentedly contentment
    - satisfied satisfying satisfaction
    - relieved relief
    - thankful thankfully
    - pleasant pleasantly
    - cheerful cheerfully cheered cheers cheering
  joy-high:
    - overjoyed
    - thrilled thrilling thrills
    - ecstatic ecstatically
    - joy joyful joyfully joyous
    - happy happiness happiest
    - excited excitement exciting
    - delight delighted delightful delights
    - elated elation
  sadness-low:
    - sorry
    - regret regretfully regretted regrettably regrets regretful
    - wistful wistfully
    - glum glumly
    - rueful ruefully
    - sigh sighed sighing sighs
    - disappointed disappointing disappointment disappointingly
    - sad sadly saddened saddens sadness
  sadness-high:
    - heartbroken heartbreaking heartbreak heartbreakingly
    - devastated devastating devastates
    - miserable misery miserably
    - despair despairing despairingly
    - tears tearfully
    - weeping wept weep
    - sorrow
    - distraught
