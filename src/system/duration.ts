import parse from 'parse-duration';

/** The milliseconds in `30s`, `5m`, `1h30m` or `7d`. Undefined for anything else, a bare number included. */
export function parseDuration(text: string): number | undefined {
  return /^(\d+(\.\d+)?(ms|[smhdw]))+$/i.test(text) ? (parse(text) ?? undefined) : undefined;
}
