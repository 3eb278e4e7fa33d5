// The sentences that say why an agent ended or does not start.
import type { Exit } from '../harnesses/bridge.js';
import type { Harness } from '../harnesses/harness.js';
import type { RuntimeSpec } from '../protocol/host-api.js';
import { printable } from '../text/strings.js';

const LAST_LINES = 15;

/** Why an agent ends: a sentence, and the harness's last lines where they may say more. */
export interface Ending {
  cause: string;
  output?: string[];
}

export function explainExit(program: string, { code, signal, output }: Exit): Ending {
  const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
  const lines = printable(output)
    .split('\n')
    .filter((line) => line.trim() !== '');
  return { cause: `${program} ${how}.`, output: lines.slice(-LAST_LINES).map((line) => line.trimEnd()) };
}

export function inFull({ cause, output = [] }: Ending): string {
  return output.length === 0 ? cause : [`${cause} Its last output:`, ...output].join('\n  ');
}

/** What helps after a failed handshake. */
export function adviseOnStart(harness: Harness, spec: RuntimeSpec): string {
  if (!spec.manifest || harness.extends) return adviseOnVersion(harness, spec);
  if (spec.mode === 'headed') return ` The [headed] table of its manifest names what has to speak for it.`;
  return ` "nexus harness check ${harness.id}" tries the handshake alone, and shows its stderr.`;
}

/** Vendors change weekly, so a start that fails names the version that ran, unless that is the tested one. */
export function adviseOnVersion(
  { id, extends: vendor = id, testedVersion, oldestVersion }: Harness,
  { version }: RuntimeSpec,
): string {
  if (!testedVersion || version === testedVersion) return '';
  if (!oldestVersion) return ` Its manifest was tested with version ${testedVersion}.`;
  return ` This is ${vendor} ${version ?? 'of unknown version'}; Nexus was tested with ${testedVersion}.`;
}
