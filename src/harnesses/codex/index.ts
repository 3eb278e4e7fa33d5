import type { Harness } from '../harness.js';
import { readHeadedArgv, readHeadlessArgv } from './argv.js';

const NO_COST = 'Codex reports tokens only.';

export const codex: Harness = {
  id: 'codex',
  registryIds: ['codex-acp'],
  program: 'codex',
  choiceFlags: [
    ['--model', '-m'],
    ['--sandbox', '-s'],
    ['--ask-for-approval', '-a'],
  ],
  oldestVersion: '0.137.0',
  testedVersion: '0.177.3',
  markers: [
    'CODEX_THREAD_ID',
    'CODEX_SESSION_ID',
    'CODEX_SANDBOX*',
    'CODEX_MANAGED_*',
    'CODEX_TOOL_CALL_ID',
    'CODEX_VERSION',
    'CODEX_CI',
    'CODEX_CONFIG',
    'CODEX_PATH',
    'CODEX_ACP_*',
    'INITIAL_AGENT_MODE',
  ],
  configVariables: ['CODEX_HOME', 'CODEX_SQLITE_HOME'],
  headed: {
    busy: { interrupt: 'steer', steer: true },
    lacks: { command: 'The TUI keeps slash commands to itself; what they cause is recorded.', cost: NO_COST },
    largestPrompt: 2 ** 20,
    startupMs: 30_000,
    readArgv: readHeadedArgv,
    resumeArgv: (id) => ['resume', id],
    start: async (context) => (await import('./headed.js')).startHeaded(context),
    sight: async (suspect) => (await import('./sight.js')).sight(suspect),
  },
  headless: {
    // ACP has no way to add to a running turn.
    busy: { interrupt: 'cancel', steer: false },
    lacks: { cost: NO_COST },
    adapter: { package: '@agentclientprotocol/codex-acp', version: '2.13.0', program: 'codex-acp' },
    largestPrompt: 2 ** 20,
    startupMs: 90_000,
    readArgv: readHeadlessArgv,
    start: async (context) => (await import('./headless.js')).startHeadless(context),
  },
};
