type Place = "sessionStorage" | "localStorage";

/** A browser may block storage. What is kept then lasts only until the page is reloaded. */
export function kept(place: Place, key: string): string | undefined {
  try {
    return window[place].getItem(`ringfence.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(place: Place, key: string, value: string | undefined): void {
  try {
    if (value === undefined) window[place].removeItem(`ringfence.${key}`);
    else window[place].setItem(`ringfence.${key}`, value);
  } catch {}
}
