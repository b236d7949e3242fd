// The new columns of a run repeat parts of its snapshot, so that they can be indexed.
// `busy`: its call or one of its effects is not over, whatever its status.
export default `
alter table ringfence_journal add column state_hash text, add column node text;

alter table ringfence_runs
  add column holder text,
  add column busy boolean not null default false,
  add column approval_since timestamptz,
  add column identities text[] not null default '{}',
  add column forked_from uuid;
create index on ringfence_runs (holder) where holder is not null;
create index on ringfence_runs (approval_since, id) where approval_since is not null;
create index on ringfence_runs using gin (identities);
create index on ringfence_runs (forked_from) where forked_from is not null;
create index on ringfence_runs (call_from);
create index on ringfence_runs (call_to);

create table ringfence_effect_outcomes (
  run_id uuid not null references ringfence_runs on delete cascade,
  key text not null,
  outcome json,
  primary key (run_id, key)
);
`;
