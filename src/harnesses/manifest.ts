import type { Manifest } from '../protocol/manifest.js';
import type { Harness } from './harness.js';
import { profileOf } from './profiles/profile.js';
import { builtInHarness } from './registry.js';

/** The harness that a manifest describes: a profile, or a plain ACP agent with no code of its own. */
export function harnessFromManifest(id: string, { extends: base, command, limits }: Manifest): Harness {
  const builtIn = base && builtInHarness(base);
  if (builtIn) return profileOf(builtIn, id, command);
  return {
    id,
    program: command.program ?? id,
    markers: [],
    configVariables: [],
    headless: {
      busy: { interrupt: 'cancel', steer: false },
      lacks: { live_usage: 'ACP gives tokens only when a turn ends, so a budget in tokens cannot cut one.' },
      largestPrompt: limits.largest_prompt ?? Infinity,
      startupMs: 60_000,
      readArgv: (argv) => ({ resumeId: null, revivalArgv: argv }),
      async start(context) {
        const { startAcp } = await import('./acp/bridge.js');
        // ACP has no place for instructions, so the primer goes in as those of the MCP server.
        const mcp = { ...context.mcp, env: { ...context.mcp.env, NEXUS_PRIMER: context.primer } };
        return startAcp(
          { ...context, mcp },
          {
            command: { program: context.program, args: [...command.args, ...context.argv] },
            limitCodes: limits.error_codes,
            forms: true,
            namesModel: true,
          },
        );
      },
    },
  };
}
