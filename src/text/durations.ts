import prettyMs from 'pretty-ms';

/** How long it is until something, in its two largest units: `3h 12m`. It is rounded, so "in 2h" stays that when printed. */
export function span(ms: number): string {
  const step = ms < 60_000 ? 1000 : 60_000;
  const rounded = Math.round(ms / step) * step;
  return rounded > 0 ? prettyMs(rounded, { unitCount: 2, hideYear: true }) : '0s';
}
