// Each index ends in the list's order, so that a page reads no more rows than it shows.
// None has `state`: it changes with most steps, each of which would then write to every index.
// `resting_state` changes only after the call, and the few runs that are still busy are searched one by one.
// It is generated only to fill it, as a generated column would keep rows from being copied whole.
// A step also writes to every index if its row must leave its page, so each page keeps room for the longest row.
export default `
alter table ringfence_runs set (fillfactor = 75);
alter table ringfence_runs
  add column resting_state text generated always as (case when not busy then state end) stored;
alter table ringfence_runs alter column resting_state drop expression;

create function ringfence_note_rest() returns trigger language plpgsql as $$
begin
  new.resting_state := case when not new.busy then new.state end;
  return new;
end $$;
create trigger note_rest before insert or update on ringfence_runs
  for each row when (not new.busy or new.resting_state is not null) execute function ringfence_note_rest();

create index on ringfence_runs (flow, started_at, id, flow_version, status);
create index on ringfence_runs (status, started_at, id, flow);
create index on ringfence_runs (started_at, id) where busy;
create index on ringfence_runs (resting_state, started_at, id) where resting_state is not null;
create index on ringfence_runs (right(call_from, 7), started_at, id);
create index on ringfence_runs (right(call_to, 7), started_at, id);
create index on ringfence_runs (call_id);
`;
