// A placed call from before it rings until it has its run, whose id it shares.
// `fate`: "answered", or why nobody took it. The first to set it decides.
export default `
create table ringfence_dials (
  id uuid primary key,
  flow text not null,
  input json not null,
  carrier text not null,
  call_id text,
  call_from text not null,
  call_to text not null,
  due_at timestamptz not null,
  verdict text,
  fate text
);
`;
