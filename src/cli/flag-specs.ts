// Flags as plain data, so that the short path in entry/ and oclif read the same definitions.
import { TIMINGS } from '../protocol/choices.js';

export interface FlagSpec {
  description: string;
  /** What the help calls its value. A flag without one is a switch. */
  value?: string;
  char?: 'm';
  options?: readonly string[];
}

export type FlagValues<Specs extends Record<string, FlagSpec>> = {
  [Name in keyof Specs]?: Specs[Name] extends { options: readonly (infer Option)[] }
    ? Option
    : Specs[Name] extends { value: string }
      ? string
      : boolean;
};

export const JSON_FLAG = { json: { description: 'Print JSON.' } } satisfies Record<string, FlagSpec>;

export const GROUP_FLAGS = {
  project: { description: 'Only the agents of this project.', value: 'PROJECT' },
  role: { description: 'Only the agents with this role.', value: 'ROLE' },
} satisfies Record<string, FlagSpec>;

export const PERIOD_FLAGS = {
  project: GROUP_FLAGS.project,
  since: { description: 'Look back only this far, such as 2h or 7d.', value: 'DURATION' },
} satisfies Record<string, FlagSpec>;

export const BODY_FLAGS = {
  message: { description: 'The text to send.', value: 'TEXT', char: 'm' },
  stdin: { description: 'Read the text from standard input. It follows that of -m, if both are given.' },
  timing: { description: 'What to do if the agent is busy. Default: interrupt.', value: 'TIMING', options: TIMINGS },
} satisfies Record<string, FlagSpec>;

/** The short path does not know these, and so leaves them to oclif. */
export const DUE_FLAGS = {
  at: { description: 'Hold it until then, such as 9am, "monday 8am" or "2027-01-05 14:00".', value: 'TIME' },
  in: { description: 'Hold it for this long, such as 90m or "2 hours".', value: 'DURATION' },
} satisfies Record<string, FlagSpec>;

export const DM_FLAGS = {
  ...BODY_FLAGS,
  key: { description: 'Send only once: the same key again returns the first message.', value: 'KEY' },
  wait: { description: 'Wait for the answer, and print it.' },
  strict: { description: 'Exit 1 unless the turn completed.' },
  timeout: { description: 'Stop waiting after this long, such as 30s or 5m.', value: 'DURATION' },
} satisfies Record<string, FlagSpec>;

export const REGISTRY_FLAG = {
  registry: { description: 'Read this registry.json in place of the ACP registry.', value: 'URL|FILE' },
} as const satisfies Record<string, FlagSpec>;
