import { LIMITS } from '../../../protocol/limits.js';
import type { Generation, HarnessMode } from '../../harness.js';
import { readHeadedArgv, readHeadlessArgv } from './argv.js';

const both = {
  busy: { interrupt: 'cancel', steer: true },
  lacks: {
    plan_review: 'OpenCode 2 puts no plan up for review. The `plan` agent gives its plan as an answer.',
    always: 'OpenCode 2 stores its grant for the whole project, so `--always` is refused.',
  },
  largestPrompt: LIMITS.batchBytes,
} satisfies Partial<HarnessMode>;

export const opencode2: Required<Generation> = {
  oldestVersion: '2.1.2',
  testedVersion: '2.2.5',
  headed: {
    ...both,
    startupMs: 90_000,
    readArgv: readHeadedArgv,
    resumeArgv: (id) => ['--session', id],
    start: async (context) => (await import('./start.js')).start(context, 'headed'),
    sight: async (suspect) => (await import('./sight.js')).sight(suspect),
  },
  headless: {
    ...both,
    startupMs: 180_000,
    readArgv: readHeadlessArgv,
    start: async (context) => (await import('./start.js')).start(context, 'headless'),
  },
};
