// Calls to the server. The token is kept for this origin alone, and sent in a header.

import { t } from "./words.js";

const MAX_FILE = 25 * 2 ** 20;

export const keepToken = (token) => localStorage.setItem("token", token.replace(/[^\w-]/g, ""));

async function request(method, path, body, signal) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}` };
  const response = await fetch(`/api${path}`, { method, headers, body, signal }).catch(() => {
    throw new Error(t("The table cannot be reached. Is backlog-squad table still running?"));
  });
  if (response.ok) return response;
  const { error, field } = await response.json().catch(() => ({ error: t("The table failed ({status}).", response) }));
  throw Object.assign(new Error(error), { status: response.status, field });
}

const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value != null));

export const get = async (path, values = {}, signal) =>
  (await request("GET", `${path}?${query(values)}`, undefined, signal)).json();
export const send = async (path, values = {}, method = "POST") =>
  (await request(method, path, JSON.stringify(values))).json();

export function checkSize(file) {
  if (file.size > MAX_FILE) throw new Error(t("{name} is larger than the limit of 25 MB.", file));
}

export async function upload(path, file, values = {}) {
  checkSize(file);
  return (await request("POST", `${path}?${query({ name: file.name, ...values })}`, file)).json();
}

export async function download({ id, name }) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await request("GET", `/files/${id}`)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
