// Where the world files come from.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export interface Course {
  name: string;
  /** The path of its world file. */
  file: string;
  steps: number;
}

/** Writes the courses of the native race, and returns their folder. */
export function writeCourses(): string {
  const root = fileURLToPath(new URL('../../..', import.meta.url));
  const folder = join(root, 'target', 'courses');
  const program = ['-p', 'drystone-benches', '--features', 'files', '--bin', 'write_courses'];
  execFileSync('cargo', ['run', ...program, '--', folder], { cwd: root, stdio: 'inherit' });
  return folder;
}

/** The folder's courses whose names contain one of the filters, or all of them if there is no filter. */
export function listCourses(folder: string, filters: string[]): Course[] {
  // npm runs a script in the package's folder, and keeps the user's in INIT_CWD.
  const inFolder = (name: string) => resolve(process.env['INIT_CWD'] ?? '.', folder, `${name}.json`);
  const counts = JSON.parse(readFileSync(inFolder('steps'), 'utf8')) as Record<string, number>;
  const courses = Object.entries(counts)
    .filter(([name]) => filters.length === 0 || filters.some((part) => name.includes(part)))
    .map(([name, steps]) => ({ name, file: inFolder(name), steps }));
  if (courses.length === 0) throw new Error(`No course matches. There are: ${Object.keys(counts).join(', ')}`);
  const short = courses.find(({ steps }) => !Number.isInteger(steps) || steps < 2);
  if (short) throw new Error(`steps.json must give ${short.name} a whole number of steps, and at least 2`);
  return courses;
}
