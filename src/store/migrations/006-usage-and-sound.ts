// `seq`: the run's last step when the response began. `micros`: millionths of a US dollar, null with no price.
export default `
create table ringfence_usage (
  run_id uuid not null references ringfence_runs on delete cascade,
  seq integer not null,
  at timestamptz not null,
  state text not null,
  model text not null,
  input_tokens integer not null,
  cached_tokens integer not null,
  output_tokens integer not null,
  micros bigint
);
create index on ringfence_usage (run_id);
`;
