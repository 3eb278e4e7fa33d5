import type { Manifest, ManifestTui } from '../../protocol/manifest.js';
import type { Harness, HarnessMode } from '../harness.js';
import { profileOf } from '../profiles/profile.js';
import { builtInHarness } from '../registry.js';
import { readHeadedArgv, readHeadlessArgv } from './argv.js';
import { fillAll } from './template.js';
import { noticingTools } from './tools-notice.js';

const NO_LIVE_USAGE = 'ACP promises tokens only when a turn ends, so a turn may run past a budget in tokens.';

/** The harness that a manifest describes: a profile, or an agent with no code of its own in Nexus. */
export function harnessFromManifest(id: string, manifest: Manifest): Harness {
  const { extends: base, command, headed } = manifest;
  const builtIn = base && builtInHarness(base);
  if (builtIn) return profileOf(builtIn, id, command);
  return {
    id,
    program: command.program ?? headed?.program ?? id,
    testedVersion: manifest.tested,
    markers: [],
    configVariables: command.config_variables ?? [],
    headless: command.program === undefined ? undefined : headlessMode(manifest),
    headed: headed && headedMode(manifest, headed),
  };
}

function headlessMode(manifest: Manifest): HarnessMode {
  return {
    busy: { interrupt: 'cancel', steer: false },
    lacks: { live_usage: NO_LIVE_USAGE, ...manifest.lacks },
    largestPrompt: manifest.limits.largest_prompt ?? Infinity,
    startupMs: 60_000,
    readArgv: (argv, revival) => readHeadlessArgv(argv, manifest.flags, revival),
    start: async (context) =>
      (await import('./headless.js')).startHeadless(noticingTools(context, manifest, 'headless'), manifest),
  };
}

function headedMode(manifest: Manifest, tui: ManifestTui): HarnessMode {
  const { resume } = tui;
  return {
    program: tui.program,
    busy: { interrupt: tui.interrupt, steer: tui.steer || tui.interrupt === 'steer' },
    lacks: {
      adopt: 'Exit it, and launch it with its resume argument.',
      ...(!tui.fork && { fork: 'Its manifest has no headed.fork.' }),
      ...(!tui.empty_prompt && { sleep: 'Its manifest has no headed.empty_prompt, so a draft could be lost.' }),
      ...tui.lacks,
    },
    largestPrompt: tui.largest_prompt ?? Infinity,
    startupMs: tui.startup_seconds * 1000,
    readArgv: (argv) => readHeadedArgv(argv, manifest.flags),
    resumeArgv: resume && ((id) => fillAll(resume, { id })),
    start: async (context) =>
      (await import('../tui/bridge.js')).startTui(noticingTools(context, manifest, 'headed'), manifest, tui),
  };
}
