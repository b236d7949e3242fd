// json rather than jsonb: it keeps key order, and takes the \u0000 and lone surrogates that a model can send.
export default `
create table ringfence_runs (
  id uuid primary key,
  flow text not null,
  flow_version integer not null,
  status text not null,
  state text not null,
  seq integer not null,
  snapshot json not null,
  carrier text,
  call_id text,
  call_from text,
  call_to text,
  started_at timestamptz not null,
  updated_at timestamptz not null,
  unique (carrier, call_id)
);
create index on ringfence_runs (started_at, id);

create table ringfence_journal (
  run_id uuid not null references ringfence_runs on delete cascade,
  seq integer not null,
  input_id text not null,
  at timestamptz not null,
  source text not null,
  reason text not null,
  correlation_id text not null,
  input json not null,
  verdict text not null,
  hint text,
  state_before text,
  state_after text not null,
  entered json not null,
  commands json not null,
  primary key (run_id, seq),
  unique (run_id, input_id)
);
`;
