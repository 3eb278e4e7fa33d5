// The work that the run hands out. author.mjs does it.

export interface Job {
  /** Its task is `t_` and this. */
  n: number;
  after: number[];
  /** It adds a line to the end of this file, and so does its neighbour. */
  list?: string;
  /** Its neighbour claims the same, so each is green alone and they are red together. */
  port?: string;
  /** Its first try fails the check. */
  red?: boolean;
  /** It adds a team file, which always waits for a person. */
  reviewed?: boolean;
}

/** Neighbours start together, so of every ten tasks two are likely to conflict and two to clash. */
export function planJobs(count: number, random: () => number): Job[] {
  return Array.from({ length: count }, (_, index) => {
    const [n, place, group] = [index + 1, index % 10, Math.floor(index / 10)];
    const earlier = () => n - 1 - Math.floor(random() * Math.min(index, 8));
    if (place < 2) return { n, after: [], list: `lists/${group % 3}` };
    if (place < 4) return { n, after: [], port: `port-${group}` };
    const after = place % 2 === 1 ? [...new Set([earlier(), earlier()])] : [];
    return { n, after, red: place === 4 || random() < 0.1, reviewed: place === 6 };
  });
}
