# The warm start learns to use the cue that it is given. A cue's first word goes in the prompt; the rest are its forms.
include: plain.yaml
output_dir: runs/cued
dataset: cued-demos
cues:
  anger-low:
    - annoyed annoying annoyingly annoyance annoys annoy
    - irritated irritably irritating irritatingly irritation irritates irritable
    - cross crossly
    - irked irks irksome
    - vexed vexing vexation vexes
    - indignant indignantly indignation
    - impatient impatiently impatience
    - tiresome tiresomely
    - miffed
    - resent resented resents resentful resentfully resentment
  anger-high:
    - furious furiously fury
    - infuriating infuriated infuriates infuriatingly
    - livid
    - rage enraged enrages raging raged
    - outraged outrage outrageous
    - fuming fumed
    - seething seethed
    - damn damned
    - hell
    - angry anger angrily
  fear-low:
    - uneasy uneasily unease uneasiness
    - wary warily
    - apprehensive apprehensively apprehension
    - unsettled unsettling unsettles
    - unnerved unnerving unnerves
    - misgiving misgivings
    - concerned concern concerns concerning
    - alarm alarmed alarming alarms alarmingly
    - daunted daunting daunts
    - worried worry worries worrying worryingly worriedly
  fear-high:
    - terrified terrifying terrifies
    - terror
    - panic panicking panicked
    - horror horrified horrifying horrifies
    - dread dreading dreaded
    - fear
    - fright frightened frightening frightens
    - scared scares scary
    - petrified petrifying
    - frantic frantically
  joy-low:
    - pleased pleasing pleases pleasure
    - glad gladly
    - content contented contentedly contentment
    - satisfied satisfying satisfaction
    - relieved relief
    - grateful gratefully
    - thankful thankfully
    - nice nicely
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
    - wonderful wonderfully
    - elated elation
    - love loved loving loves
  sadness-low:
    - sorry
    - regret regretfully regretted regrettably regrets regretful
    - pity
    - shame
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
    - grief grieving grieved grieves
    - tears tearfully
    - sobbing sobbed sobs
    - weeping wept weep
    - sorrow
    - distraught
