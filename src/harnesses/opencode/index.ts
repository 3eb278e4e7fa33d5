import type { Harness } from '../harness.js';
import { readHeadedArgv, readHeadlessArgv } from './argv.js';

export const opencode: Harness = {
  id: 'opencode',
  program: 'opencode',
  testedVersion: '1.19.5',
  markers: ['OPENCODE', 'OPENCODE_PID', 'OPENCODE_CLIENT'],
  configVariables: [
    'OPENCODE_CONFIG',
    'OPENCODE_CONFIG_DIR',
    'OPENCODE_TUI_CONFIG',
    'OPENCODE_DB',
    'XDG_CONFIG_HOME',
    'XDG_DATA_HOME',
    'XDG_STATE_HOME',
  ],
  headed: {
    busy: { interrupt: 'cancel', steer: true },
    startupMs: 90_000,
    readArgv: readHeadedArgv,
    start: async (context) => (await import('./headed.js')).startHeaded(context),
  },
  headless: {
    busy: { interrupt: 'cancel', steer: false },
    startupMs: 180_000,
    readArgv: readHeadlessArgv,
    start: async (context) => (await import('./headless.js')).startHeadless(context),
  },
};
