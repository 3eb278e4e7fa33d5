// The daemon words its hints for a terminal, which a phone has not.

const CHANGES: [RegExp, string][] = [
  // The page shows these things itself.
  [/ See (why with )?"nexus (show [^\s"]+|machines)"\./g, ''],
  [/ \("nexus show [^\s"]+"\)/g, ''],
  [/ "nexus (members|tasks --all)" lists them\./g, ''],
  [/; "nexus machines" says more\./g, '.'],
  [/ with "nexus diff t_\d+"/g, ''],
  // And it has a button for these.
  [/\brun "nexus task retry t_\d+"/g, 'tap Retry'],
  [/"nexus task retry t_\d+"/g, 'Retry'],
  [/(?<=has lifted, )run "nexus resume [^\s"]+"|run "nexus resume [^\s"]+"(?= after the reset)/g, 'tap Retry'],
];

/** A hint of Nexus's own, for the page. A command stays in it only if the page cannot do the same. */
export function forPage(text: string): string {
  return CHANGES.reduce((changed, [hint, instead]) => changed.replace(hint, instead), text);
}
