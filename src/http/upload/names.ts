import { badRequest } from "./chunks.js";

export const maxNameLength = 1024;

/** A file's name as a relative path that stays within whatever folder it is unpacked to, on any system. */
export function itemName(given: string): string {
  const refuse = (why: string): never => {
    throw badRequest(`The file name ${JSON.stringify(given.slice(0, 200))} ${why}.`);
  };
  if (given.length > maxNameLength) refuse(`is longer than ${maxNameLength} characters`);
  if (/\p{Cc}/u.test(given)) refuse("holds a control character");
  if (/^([/\\]|[a-z]:)/i.test(given)) refuse("is an absolute path, and must be a relative one");
  const steps = given.split(/[/\\]/).filter((step) => step !== "" && step !== ".");
  // Windows drops the dots and spaces at the end of a name.
  if (steps.some((step) => /^\.\.[. ]*$/.test(step))) refuse("leads out of its folder");
  if (steps.length === 0) refuse("is empty");
  return steps.join("/");
}

/** What file managers put into an archive without being asked. */
export function isClutter(name: string): boolean {
  return /(^|\/)(__MACOSX\/|(\.DS_Store|Thumbs\.db|desktop\.ini|\._[^/]*)$)/.test(name);
}
