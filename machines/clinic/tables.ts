export const migrations: string[] = [
  `
  create table clinic_patients (
    id text primary key,
    name text not null,
    born date not null
  );
  create index on clinic_patients (born);
  create table clinic_appointments (
    id bigint generated always as identity primary key,
    patient_id text not null references clinic_patients,
    service text not null,
    -- By the clinic's own clock. There is one room, so no two visits start together.
    starts timestamp not null unique
  );
  create index on clinic_appointments (patient_id);
  `,
  `
  insert into clinic_patients values ('1', 'Jane Doe', '1985-03-04'), ('2', 'Juan Pérez', '1970-11-23');
  `,
];
