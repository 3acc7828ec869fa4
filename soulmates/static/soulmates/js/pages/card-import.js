import { onFileChosen } from "../upload.js";

onFileChosen(async (uploadTo) => {
  const { id } = await uploadTo("soulmates/import");
  location.assign(`/soulmates/${id}/`);
});
