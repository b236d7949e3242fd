// A document is stored for any run that needs it, and takes calls only once it has a publication.
// json rather than jsonb: the order of a document's keys is part of its meaning.
export default `
create table ringfence_definitions (
  name text not null,
  version integer not null,
  digest text not null,
  document json not null,
  primary key (name, version)
);

create table ringfence_publications (
  name text not null,
  version integer not null,
  published_by text not null,
  published_at timestamptz not null,
  primary key (name, version),
  foreign key (name, version) references ringfence_definitions
);

create function ringfence_refuse_change() returns trigger language plpgsql as $$
begin
  raise exception 'A stored version never changes, because runs depend on it. Publish a new one.';
end $$;
create trigger immutable before update or delete on ringfence_definitions
  for each row execute function ringfence_refuse_change();
create trigger immutable before update or delete on ringfence_publications
  for each row execute function ringfence_refuse_change();

alter table ringfence_dials add column flow_version integer;
`;
