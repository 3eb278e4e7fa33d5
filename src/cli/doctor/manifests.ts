import type { Nexus } from '../../client/nexus.js';
import { isOutdated } from '../../harnesses/adding/outdated.js';
import { shippedManifests } from '../../harnesses/manifests/shipped.js';
import type { HarnessInfo } from '../../protocol/harness-info.js';
import type { Finding } from '../../ui/findings.js';
import { error, ok, warning } from './finding.js';

export async function checkManifests(nexus: Nexus): Promise<Finding[]> {
  const manifests = (await nexus.harnesses()).filter(({ source }) => source === 'manifest');
  return manifests.flatMap((manifest) => checkManifest(nexus.calls.caller.home, manifest));
}

function checkManifest(home: string, { id, error: fault, missing, installed, testedVersion }: HarnessInfo): Finding[] {
  const check = `manifest ${id}`;
  if (fault) return [error(check, fault, 'Correct the file; it is read again at once.')];
  const findings: Finding[] = [];
  if (missing.length > 0) {
    const isShipped = shippedManifests().some((each) => each.id === id);
    const what = installed ? 'The program of one of its modes' : 'Its program';
    const fix = isShipped ? `"nexus harness add ${id}" says how to get it.` : 'Install it, or correct the manifest.';
    findings.push(warning(check, `${what} is not installed: ${missing.join(', ')}.`, fix));
  }
  if (isOutdated(home, id, testedVersion)) {
    const fix = `Run "nexus harness add ${id} --force", which keeps yours as a backup.`;
    findings.push(warning(check, 'Nexus ships a newer manifest for it.', fix));
  }
  return findings.length > 0 ? findings : [ok(check, 'It is valid.')];
}
