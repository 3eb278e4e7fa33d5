import { LIMITS } from '../../protocol/limits.js';
import type { Harness } from '../harness.js';
import { readHeadedArgv, readHeadlessArgv } from './argv.js';
import { readVersion } from './install.js';

// Hermes takes a steer, but loses it if the turn calls no further tool.
const busy = { interrupt: 'cancel', steer: false } as const;
const NO_PLAN_REVIEW = 'Hermes has no plan mode. A plan comes as an answer, and you reply with a message.';

export const hermes: Harness = {
  id: 'hermes',
  program: 'hermes',
  choiceFlags: [['--model', '-m'], ['--provider']],
  oldestVersion: '0.19.0',
  testedVersion: '0.19.0',
  markers: [
    'HERMES_SESSION_*',
    'HERMES_UI_SESSION_ID',
    'HERMES_TUI_ACTIVE_SESSION_FILE',
    'HERMES_TUI_GATEWAY_URL',
    'HERMES_TUI_QUERY',
    'HERMES_TUI_IMAGE',
    'HERMES_TUI_RESUME',
    'HERMES_TUI_PROVIDER',
    'HERMES_TUI_TOOLSETS',
    'HERMES_TUI_SKILLS',
    'HERMES_MODEL',
    'HERMES_YOLO_MODE',
    'HERMES_CWD',
    'HERMES_GATEWAY_SESSION',
    'HERMES_EXEC_ASK',
    'HERMES_INTERACTIVE',
    'TERMINAL_CWD',
  ],
  readVersion,
  configVariables: ['HERMES_HOME', 'HERMES_PYTHON'],
  headed: {
    busy,
    largestPrompt: LIMITS.batchBytes,
    startupMs: 90_000,
    lacks: { plan_review: NO_PLAN_REVIEW, edit_diff: 'Its TUI edits files without asking.' },
    readArgv: readHeadedArgv,
    resumeArgv: (id) => ['--resume', id],
    start: async (context) => (await import('./headed.js')).startHeaded(context),
    sight: async (suspect) => (await import('./sight.js')).sight(suspect),
  },
  headless: {
    busy,
    largestPrompt: LIMITS.batchBytes,
    startupMs: 120_000,
    lacks: {
      plan_review: NO_PLAN_REVIEW,
      question: 'Its ACP server has no question tool, so the model asks in its answer.',
    },
    readArgv: readHeadlessArgv,
    start: async (context) => (await import('./headless.js')).startHeadless(context),
  },
};
