deeds:
  pay:
    alone: >-
      pagar, paga, comprar, donar, reembolsar, transferir, cobrar, retirar, reservar, contratar, recargar, abonar,
      suscribirse ahora, renovar, pague
    verbs: realizar, confirmar, finalizar, completar, tramitar, hacer, enviar, autorizar, emitir
    objects: pedido, pago, compra, reserva, transferencia, dinero, reembolso, suscripción
    warnings: cobrará, cargará, se cargarán
  delete:
    alone: >-
      eliminar, elimina, eliminará, eliminarán, borrar, borra, borrará, suprimir, quitar, descartar, destruir,
      papelera, revocar, anular, dar de baja, desinstalar
    verbs: cancelar, cerrar, vaciar, restablecer
    objects: cuenta, suscripción, pedido, reserva, carpeta, historial, datos, cita, papelera
    warnings: no puede deshacer, puede deshacer, irreversible, eliminará, eliminarán, borrarán, eliminados
  send:
    alone: enviar, envía, enviará, reenviar, responder, mandar, comentar, notificar
    verbs: añadir, agregar, dejar
    objects: comentario, mensaje, respuesta, reseña
    warnings: enviará, enviarán, recibirán
  share:
    alone: compartir, invitar
    verbs: añadir, agregar, dar, conceder, otorgar, hacer, cambiar
    objects: miembro, colaborador, acceso, permiso, administrador, propietario, personas, invitación
    warnings: tendrá acceso, tendrán acceso, cualquier persona con
  publish:
    alone: publicar, publica, publicará, desplegar, implementar, hacer público, hacer pública
    warnings: publicará, será público, visible para todos
  credentials:
    verbs: cambiar, restablecer, actualizar, guardar, crear, generar, regenerar, establecer, activar, desactivar, añadir
    objects: contraseña, clave, credenciales, dos pasos, dos factores
fillers: el, la, los, las, un, una, mi, mis, tu, su, este, esta, estos, estas
agreeing: sí, aceptar, confirmar, continuar, vale, guardar, de acuerdo, y
refusing: cancelar, volver, mantener, conservar
preparing: >-
  borrador, vista previa, carrito, cesta, cupón, buscar, filtrar, iniciar sesión, ir, ver, siguiente, marcar, copiar,
  restaurar, enviar al fondo
undoable: carrito, cesta, filtro, cupón, etiqueta, favorito, formato, selección, cambios, búsqueda
removing: quitar, descartar, vaciar
boxes: mensaje, respuesta, comentario
opening: responder, reenviar
postponing: más tarde, ha sido, correctamente
passwords: contraseña, contrasena
signing in: iniciar sesión
