// The one form of a package that Nexus installs: a name and an exact version. Flags, URLs, git, files, aliases and
// ranges all fail these. Both npm and uv take anything that ends like an archive for a file.
export const PACKAGE_NAMES = {
  npm: /^(?!.*\.(tgz|tar|gz)$)(?=.{1,214}$)(@[a-z0-9][\w.-]*\/)?[a-z0-9][\w.-]*$/i,
  pypi: /^(?!.*\.(tgz|tar|gz|zip|whl|bz2|xz|zst|py)(\[|$))(?=.{1,214}$)[a-z0-9][\w.-]*(\[\w[\w,-]*\])?$/i,
};

export const PACKAGE_VERSION = /^(?!.*\.(tgz|tar|gz|zip|whl|bz2|xz|zst)$)\d+\.\d+\.\d+(?!\.[x*])[\w.+-]{0,60}$/i;

/** Takes `name`, `name@version` and `name==version`. */
export function splitPackage(spec: string): { name: string; version?: string } {
  const [, name = spec, version] = /^(.+?)(?:@|==)(.*)$/.exec(spec) ?? [];
  return { name, version };
}
