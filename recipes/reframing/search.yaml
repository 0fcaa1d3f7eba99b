# The paper's ranges, for ST2PG on the stage 1 of train.yaml.
stage: search
output_dir: runs/reframing-search
trial:
  stage: reframer
  two_encoders: runs/reframing/multitask
  flow: ST2PG
  save_total_limit: 1
choices:
  per_device_train_batch_size: [4, 8, 16, 32]
  num_train_epochs: [2, 3, 4, 5]
log_ranges:
  learning_rate: [1.0e-5, 1.0e-4]
trials: 8
