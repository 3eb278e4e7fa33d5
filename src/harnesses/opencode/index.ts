import type { Harness } from '../harness.js';
import { opencode1 } from './generation.js';
import { opencode2 } from './v2/generation.js';
import { readVersion } from './v2/version.js';

export const opencode: Harness = {
  id: 'opencode',
  program: 'opencode',
  choiceFlags: [['--model', '-m'], ['--agent']],
  markers: ['OPENCODE', 'OPENCODE_PID', 'OPENCODE_CLIENT', 'OPENCODE_SESSION_ID', 'OPENCODE_TERMINAL'],
  configVariables: [
    'OPENCODE_CONFIG',
    'OPENCODE_CONFIG_DIR',
    'OPENCODE_TUI_CONFIG',
    'OPENCODE_DB',
    'XDG_CONFIG_HOME',
    'XDG_DATA_HOME',
    'XDG_STATE_HOME',
  ],
  readVersion,
  ...opencode1,
  next: opencode2,
};
