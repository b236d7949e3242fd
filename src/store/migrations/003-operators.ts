// A removed operator keeps the row, with no token, so that a name in a journal never comes to mean someone else.
export default `
create table ringfence_operators (
  name text primary key,
  permissions text[] not null,
  token_hash text unique,
  added_at timestamptz not null,
  removed_at timestamptz,
  check ((token_hash is null) = (removed_at is not null))
);

create table ringfence_operator_changes (
  id bigint generated always as identity primary key,
  name text not null references ringfence_operators,
  change text not null,
  permissions text[] not null,
  made_by text not null,
  at timestamptz not null
);
create index on ringfence_operator_changes (name, id);
`;
