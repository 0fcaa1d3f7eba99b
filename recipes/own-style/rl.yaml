# A stage of train.yaml: RL towards the style, with no reward that was trained on research-only data.
include: ../emotion/rl.yaml
output_dir: runs/own-rewriter
dataset: surprise
styles: [surprise]
from_other_styles: true
ranks_with_scorer: true
rewards:
  emotion: 1
  intensity: 0.25
  similarity: 2
  fluency: 1
  facts: 0.5
  stutter: 1
  padding: 1
  voice: 0.5
  tacked_on: 1
  stock_phrase: 1.5
max_source_words: 30
max_steps: 60
eval_strategy: steps
eval_on_start: true
eval_steps: 60
