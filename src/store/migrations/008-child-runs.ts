// No foreign key: erasure and retention take a family in an order of their own.
export default `
alter table ringfence_runs add column if not exists parent_id uuid;
create index if not exists ringfence_runs_parent_id_idx on ringfence_runs (parent_id) where parent_id is not null;
`;
