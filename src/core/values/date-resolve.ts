import { type Day, dayOf, mondayOf, partsOf } from "./calendar.ts";
import type { When } from "./date-mentions.ts";
import type { DateSaid } from "./date-rules.ts";

export type DateFault = "unreadable" | "unreal" | "past" | "future" | "far";

export type Resolved =
  | { day: Day }
  | { fault: DateFault }
  | { missing: "day" | "weekday" | "month" | "year"; said: DateSaid }
  /** Each has its day and month, and its year if that is known. */
  | { either: DateSaid[] };

const exactly = (count: Day): DateSaid => {
  const { year, month, day } = partsOf(count);
  return { year, month, day };
};

function checked(day: Day, when: When | undefined, today: Day): Resolved {
  if (!(partsOf(day).year >= 1000 && partsOf(day).year <= 9999)) return { fault: "unreadable" };
  if (when === "past") return day > today ? { fault: "future" } : { day };
  if (when === undefined) return { day };
  const now = partsOf(today);
  // A read-back of a date to come has no year.
  const last = dayOf(now.year + 1, now.month, now.day) ?? today + 365;
  return day < today ? { fault: "past" } : day > last ? { fault: "far" } : { day };
}

/** One reading is taken, and two are asked about. */
function among(days: readonly Day[], when: When | undefined, today: Day): Resolved {
  const all = [...new Set(days)].map((day) => checked(day, when, today));
  const good = all.flatMap((it) => ("day" in it ? [it] : []));
  if (good.length > 1) return { either: good.map(({ day }) => exactly(day)) };
  return good[0] ?? all[0] ?? { fault: "unreadable" };
}

function weekdays(weekday: number, { which, weeks }: DateSaid, when: When | undefined, today: Day): Day[] {
  if (weeks !== undefined) return [mondayOf(today) + weeks * 7 + weekday];
  const step = which === "last" || (when === "past" && !which) ? -7 : 7;
  const inThisWeek = mondayOf(today) + weekday;
  if (inThisWeek === today) return which ? [today + step] : [today, today + step];
  if ((inThisWeek - today) * step < 0) return [inThisWeek + step];
  return which === "next" || which === "last" ? [inThisWeek, inThisWeek + step] : [inThisWeek];
}

/** Turns "next month" and "this year" into a month and a year. */
function anchored({ months, years, ...said }: DateSaid, today: Day): DateSaid {
  const now = partsOf(today);
  if (months === undefined) return years === undefined ? said : { ...said, year: now.year + years };
  const count = now.year * 12 + now.month - 1 + months;
  return { year: Math.floor(count / 12), month: (count % 12) + 1, ...said };
}

function fullYear(year: number, month: number, day: number, when: When | undefined, today: Day): number[] {
  if (year > 99) return [year];
  const now = partsOf(today);
  const inCentury = now.year - (now.year % 100) + year;
  const isAhead = (inCentury - now.year || month - now.month || day - now.day) > 0;
  if (when === "future" || !isAhead) return [inCentury];
  return when === "past" ? [inCentury - 100] : [inCentury - 100, inCentury];
}

function byCalendar(said: DateSaid, day: number, when: When | undefined, today: Day): Day[] | Resolved {
  const { year, month, days, weeks, weekday, which } = said;
  const LEAP_YEAR = 2000;
  if (dayOf(LEAP_YEAR, month ?? 1, day) === undefined) return { fault: "unreal" };
  if (year !== undefined && month !== undefined) {
    const found = fullYear(year, month, day, when, today).flatMap((it) => dayOf(it, month, day) ?? []);
    return found.length > 0 ? found : { fault: "unreal" };
  }
  const isIt = (it: Day): boolean =>
    partsOf(it).day === day && partsOf(it).month === (month ?? partsOf(it).month);
  const from = (start: Day, count: number): Day[] => Array.from({ length: count }, (_, at) => start + at);
  if (days !== undefined && isIt(today + days)) return [today + days];
  const near = weeks === undefined ? [] : from(mondayOf(today) + weeks * 7, 7);
  const named = weekday !== undefined && which ? weekdays(weekday, said, when, today) : [];
  const pinned = [...near, ...named].find(isIt);
  if (pinned !== undefined) return [pinned];
  if (when !== "future" || year !== undefined)
    return { missing: month === undefined ? "month" : "year", said };
  const next = from(today, 367).find(isIt);
  if (next === undefined) return { fault: "far" };
  return days === undefined ? [next] : [today + days, next];
}

function bothWays({ swappable: _, ...said }: DateSaid, when: When | undefined, today: Day): Resolved {
  const readings = said.day === said.month ? [said] : [said, { ...said, day: said.month, month: said.day }];
  const all = readings.map((reading) => ({ reading, result: resolveDate(reading, when, today) }));
  const good = all.filter(({ result }) => !("fault" in result));
  // "Tuesday 3/4" is whichever of them is a Tuesday.
  const sure = good.filter(({ result }) => "day" in result);
  if (good.length < 2 || sure.length === 1) {
    const real = all.find(({ result }) => !("fault" in result) || result.fault !== "unreal");
    return (sure[0] ?? good[0] ?? real)?.result ?? { fault: "unreal" };
  }
  return { either: good.map(({ reading, result }) => ("day" in result ? exactly(result.day) : reading)) };
}

/** The day that was meant, or what stands in the way of knowing it. */
export function resolveDate(given: DateSaid, when: When | undefined, today: Day): Resolved {
  if (given.swappable) return bothWays(given, when, today);
  const said = anchored(given, today);
  const { day, month, weekday, days, weeks, plus = 0 } = said;
  let found: Day[];
  if (day !== undefined) {
    const dated = byCalendar(said, day, when, today);
    if (!Array.isArray(dated)) return dated;
    found = dated;
  } else if (days !== undefined) found = [today + days];
  else if (month !== undefined)
    return { missing: "day", said: { month, ...(said.year !== undefined && { year: said.year }) } };
  else if (said.year !== undefined) return { missing: "month", said: { year: said.year } };
  else if (weekday !== undefined) found = weekdays(weekday, said, when, today);
  else return weeks === undefined ? { fault: "unreadable" } : { missing: "weekday", said };

  const [first] = found;
  if (
    first !== undefined &&
    weekday !== undefined &&
    found.length === 1 &&
    partsOf(first).weekday !== weekday
  ) {
    if ("fault" in checked(first, when, today)) return checked(first, when, today);
    const nearest = first + ((weekday - partsOf(first).weekday + 10) % 7) - 3;
    const rival = [nearest, nearest + 7, nearest - 7].find((it) => "day" in checked(it, when, today));
    found = [first, rival ?? first].sort((a, b) => a - b);
  }
  return among(
    found.map((it) => it + plus),
    when,
    today,
  );
}
