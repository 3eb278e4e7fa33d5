import type { Manifest } from '../../protocol/manifest.js';
import { startAcp } from '../acp/bridge.js';
import type { AcpProfile } from '../acp/profile.js';
import type { Bridge, BridgeContext } from '../bridge.js';
import { shareHeadlessArgv } from './argv.js';
import { followNotification } from './notification.js';
import { fillAll, fillVariables, valuesFor } from './template.js';

/** Runs a manifest's ACP agent. */
export function startHeadless(context: BridgeContext, manifest: Manifest): Promise<Bridge> {
  // An agent that reads the instructions of an MCP server keeps them through any compaction.
  const mcp = { ...context.mcp, env: { ...context.mcp.env, NEXUS_PRIMER: context.primer } };
  const own = manifest.notification && followNotification(manifest.notification, context);
  return startAcp({ ...context, mcp }, { ...profileFor(context, manifest), ...own });
}

export function profileFor(
  context: Pick<BridgeContext, 'program' | 'argv' | 'env' | 'scratch' | 'mcp' | 'asset' | 'primer'>,
  manifest: Manifest,
): AcpProfile {
  const { command, tools, limits } = manifest;
  const values = valuesFor(context, tools);
  const { args, options, env } = shareHeadlessArgv(context.argv, manifest.flags);
  const route = { args: fillAll(tools?.args ?? [], values), env: fillVariables(tools?.env ?? {}, values, context.env) };
  return {
    command: {
      program: context.program,
      args: [...command.args, ...route.args, ...args],
      env: { ...route.env, ...env },
    },
    bringsMcp: tools?.shell || route.args.length + Object.keys(route.env).length > 0,
    primer: values.primer,
    largestPrompt: limits.largest_prompt,
    extras: true,
    usageSpan: manifest.usage,
    invocation: [context.program, ...command.args],
    options: { ...manifest.options, ...options },
    limitCodes: limits.error_codes,
    allowsOurTools: !tools?.shell,
    forms: true,
    namesModel: true,
  };
}
