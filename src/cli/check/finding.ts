import type { AgentMode } from '../../protocol/agent.js';

/**
 * `seen`: the check saw it work. `claimed`: only the agent or its manifest says so. `lacks`: a user will not get it.
 * `unknown`: the check could not tell. `failed`: it should work and does not.
 */
export type Verdict = 'seen' | 'claimed' | 'lacks' | 'unknown' | 'failed';

export interface Finding {
  mode: AgentMode;
  topic: string;
  verdict: Verdict;
  text: string;
}

/** A finding, before it has its mode. */
export type Found = [topic: string, verdict: Verdict, text: string];

export function inMode(mode: AgentMode, found: (Found | false | undefined)[]): Finding[] {
  return found.flatMap((each) => (each ? { mode, topic: each[0], verdict: each[1], text: each[2] } : []));
}

/** Later findings know better, and take the place of earlier ones on their topic. */
export function revised(earlier: Finding[], later: Finding[]): Finding[] {
  const isSame = (a: Finding, b: Finding): boolean => a.mode === b.mode && a.topic === b.topic;
  return [
    ...earlier.map((old) => later.find((each) => isSame(each, old)) ?? old),
    ...later.filter((each) => !earlier.some((old) => isSame(each, old))),
  ];
}

/** What a mode lacks, by its manifest or by its kind. */
export function foundLacking(lacks: Record<string, string> = {}): Found[] {
  return Object.entries(lacks).map(([feature, why]) => [feature, 'lacks', why]);
}
