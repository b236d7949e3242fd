import { choice, closest, DeclinedError, date, effect, lookup, optional, time as timeOfDay } from "ringfence";

export const TIME_ZONE = "America/Los_Angeles";

export const service = choice(["check-up", "vaccination", "blood test"], { label: "kind of visit" });
export const day = date({ when: "future" });
export const time = optional(timeOfDay({ between: ["09:00", "16:30"], label: "preferred time" }));

interface Slot {
  day: string;
  time: string;
}

interface Appointment extends Slot {
  id: number;
  service: string;
}

const SLOT = `to_char(starts, 'YYYY-MM-DD') as day, to_char(starts, 'HH24:MI') as "time"`;
const NOW = `to_timestamp($1 / 1000.0) at time zone '${TIME_ZONE}'`;
const TAKEN = "Sorry, someone has just taken that time.";
const GONE = "That appointment has been changed or cancelled since I looked.";
const UNIQUE_VIOLATION = "23505";

/** Gives the patient's id, or "". A name that is near two of them identifies neither. */
export const findPatient = effect(
  async ({ name, birthDate }: { name: string; birthDate: string }, { db }) => {
    const born = await db.query<{ id: string; name: string }>(
      "select id, name from clinic_patients where born = $1",
      [birthDate],
    );
    const near = closest(
      name,
      born.map((it) => it.name),
    );
    const [found, second] = born.filter((it) => near.includes(it.name));
    return found && !second ? found.id : "";
  },
  { readOnly: true, outcomes: { found: "p1", unknown: "" } },
);

export const freeSlots = lookup({
  description: "The free half hours of a weekday, those nearest to the wanted time first",
  params: { day, time },
  run: (_, { params, db, now }) =>
    db.query<Slot>(
      `select ${SLOT} from generate_series($2::date + time '09:00', $2::date + time '16:30', '30 minutes') starts
       where extract(isodow from starts) < 6 and starts > ${NOW} and starts not in (select starts from clinic_appointments)
       order by abs(extract(epoch from starts::time - $3::time)), starts`,
      [now, params.day, params.time ?? "09:00"],
    ),
  outcomes: { some: ({ day }) => ["10:00", "10:30"].map((time) => ({ day, time })), none: [] },
});

export const appointments = lookup({
  description: "The caller's coming appointments",
  phrases: ["my appointments", "when is my"],
  run: ({ patientId }: { patientId: string }, { db, now }) =>
    db.query<Appointment>(
      `select id, service, ${SLOT} from clinic_appointments where patient_id = $2 and starts > ${NOW} order by starts`,
      [now, patientId],
    ),
  outcomes: { one: [{ id: 1, service: "check-up", day: "2030-01-14", time: "09:30" }], none: [] },
});

const at = ({ day, time }: Slot): string => `${day} ${time}`;

/** One write, which is declined if its slot has been taken or its appointment is no longer as it was read back. */
function change<TInput>(sql: string, params: (input: TInput) => unknown[]) {
  return effect((input: TInput, { once }) =>
    once(async (tx): Promise<void> => {
      const rows = await tx.query(`${sql} returning id`, params(input)).catch((error: unknown) => {
        throw Object(error).code === UNIQUE_VIOLATION ? new DeclinedError(TAKEN) : error;
      });
      if (rows.length === 0) throw new DeclinedError(GONE);
    }),
  );
}

export const book = change<{ identity: string; service: string; slot: Slot }>(
  "insert into clinic_appointments (patient_id, service, starts) values ($1, $2, $3)",
  ({ identity, service, slot }) => [identity, service, at(slot)],
);

export const move = change<{ identity: string; appointment: Appointment; slot: Slot }>(
  "update clinic_appointments set starts = $4 where patient_id = $1 and id = $2 and starts = $3",
  ({ identity, appointment, slot }) => [identity, appointment.id, at(appointment), at(slot)],
);

export const cancel = change<{ identity: string; appointment: Appointment }>(
  "delete from clinic_appointments where patient_id = $1 and id = $2 and starts = $3",
  ({ identity, appointment }) => [identity, appointment.id, at(appointment)],
);
