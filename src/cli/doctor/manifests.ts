import type { Nexus } from '../../client/nexus.js';
import { isOutdated } from '../../harnesses/adding/outdated.js';
import { shippedRecipes, type Recipe } from '../../harnesses/adding/recipes.js';
import type { HarnessInfo } from '../../protocol/harness-info.js';
import { installCommand } from '../../text/downloads.js';
import type { Finding } from '../../ui/findings.js';
import { error, ok, warning } from './finding.js';

export async function checkManifests(nexus: Nexus): Promise<Finding[]> {
  const manifests = (await nexus.harnesses()).filter(({ source }) => source === 'manifest');
  const shipped = shippedRecipes();
  const recipeOf = ({ id }: HarnessInfo): Recipe | undefined => shipped.find((each) => each.id === id);
  return manifests.flatMap((manifest) => checkManifest(nexus.calls.caller.home, manifest, recipeOf(manifest)));
}

function checkManifest(home: string, manifest: HarnessInfo, ours: Recipe | undefined): Finding[] {
  const { id, error: fault, missing, installed, testedVersion } = manifest;
  const check = `manifest ${id}`;
  if (fault) return [error(check, fault, 'Fix the file; it is read again at once.')];
  const findings: Finding[] = [];
  if (missing.length > 0) {
    const what = installed ? 'The program of one of its modes' : 'Its program';
    findings.push(warning(check, `${what} is not installed: ${missing.join(', ')}.`, howToGet(missing, ours)));
  }
  if (ours && isOutdated(home, ours, testedVersion)) {
    const fix = `Run "nexus harness add ${id} --force", which keeps yours as a backup.`;
    findings.push(warning(check, 'Nexus ships a newer manifest for it.', fix));
  }
  return findings.length > 0 ? findings : [ok(check, 'It is valid.')];
}

function howToGet(missing: string[], ours: Recipe | undefined): string {
  if (!ours) return 'Install it, or fix the manifest.';
  const downloads = ours.downloads.filter(({ programs }) => programs.some((name) => missing.includes(name)));
  const byHand = downloads.flatMap(installCommand).join(' && ');
  return `Run "nexus harness add ${ours.id} --download"${byHand && `, or "${byHand}"`}.`;
}
