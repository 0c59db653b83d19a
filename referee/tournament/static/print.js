document.addEventListener("click", (event) => event.target.id === "print" && window.print());
