import { LIMITS } from '../../protocol/limits.js';
import type { Generation } from '../harness.js';
import { readHeadedArgv, readHeadlessArgv } from './argv.js';

export const opencode1: Generation = {
  oldestVersion: '1.17.0',
  testedVersion: '1.19.5',
  headed: {
    busy: { interrupt: 'cancel', steer: true },
    lacks: {
      always: 'OpenCode keeps its grant for every conversation until the TUI exits, so `--always` is refused.',
    },
    largestPrompt: LIMITS.batchBytes,
    startupMs: 90_000,
    readArgv: readHeadedArgv,
    resumeArgv: (id) => ['--session', id],
    start: async (context) => (await import('./headed.js')).startHeaded(context),
    sight: async (suspect) => (await import('./sight.js')).sight(suspect),
  },
  headless: {
    busy: { interrupt: 'cancel', steer: true },
    lacks: {
      plan_review: 'OpenCode offers `plan_exit` only in its TUI. The `plan` agent gives its plan as an answer.',
    },
    largestPrompt: LIMITS.batchBytes,
    startupMs: 180_000,
    readArgv: readHeadlessArgv,
    start: async (context) => (await import('./headless.js')).startHeadless(context),
  },
};
