// Usage. `seq`: the run's last step when the work began. `micros`: millionths of a US dollar, null with no price.
// Sound. `caller` and `agent` are 8 kHz μ-law of one length. `silenced` is in ms since the Unix epoch.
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
  micros bigint,
  kind text not null default 'response',
  id uuid not null default gen_random_uuid(),
  primary key (run_id, id)
);

create table ringfence_sound (
  run_id uuid not null references ringfence_runs on delete cascade,
  starts_at timestamptz not null,
  ends_at timestamptz not null,
  epoch integer not null,
  caller bytea not null,
  agent bytea not null,
  silenced json not null,
  primary key (run_id, starts_at, epoch)
);
`;
